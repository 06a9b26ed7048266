import { EventEmitter, once } from 'node:events';

import { createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { type EventData, type ModelBriefing, maskSecrets } from '@farhand/protocol';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { secureSocketFolder, socketPath } from '../../host/socket-path.ts';
import { type Child, startChild } from '../../os/child.ts';

import { asId, asObject, asString, type Json, parseEntry } from '../../transcripts/json.ts';
import type { ChatModel, ChatModelRequest } from '../engine.ts';
import { usageOf } from './usage.ts';

const TURN_LIMIT_MS = 15 * 60 * 1000;
/** Claude Code may make a call before the end of its reply, which has the count of tokens. */
const REPLY_END_WAIT_MS = 2000;
const QUOTED_CHARACTERS = 400;
/** Claude Code starts an MCP server as a program, so this one joins its pipes to the daemon's socket. */
const BRIDGE = "process.stdin.pipe(require('net').connect(process.argv[1])).pipe(process.stdout)";

/** None of its own tools, skills, hooks or other MCP servers, and no record among the person's conversations. */
const ONLY_A_MODEL = [
  ...[
    '--print',
    '--output-format',
    'stream-json',
    '--verbose',
    '--include-partial-messages',
    '--no-session-persistence',
  ],
  ...['--tools', '', '--disable-slash-commands', '--strict-mcp-config', '--settings', '{"disableAllHooks":true}'],
  ...['--permission-mode', 'dontAsk', '--allowedTools', 'mcp__farhand'],
];

interface Call {
  name: string;
  input: unknown;
  answer(output: string): void;
}

export class ClaudeChatModel implements ChatModel {
  readonly #child: Child;
  readonly #tools: Server;
  readonly #changes = new EventEmitter();
  /** The first is the one that the server is running. */
  readonly #calls: Call[] = [];
  #text = '';
  #stderr = '';
  /** The message that is streaming, as it started. */
  #reply: Json | undefined;
  /** By reply, since the last step. */
  readonly #usage = new Map<string, EventData<'usage'>>();
  #end: { failure?: string } | undefined;

  constructor({ file, node, cwd, env, id, briefing, onText }: ChatModelRequest) {
    const socket = socketPath(join(cwd, id));
    secureSocketFolder(socket);
    this.#tools = createServer((pipe) => {
      pipe.on('error', () => pipe.destroy());
      serveStdio(() => this.#toolServer(briefing), { transport: new StdioServerTransport(pipe, pipe) });
    });
    this.#tools.on('error', (error) => this.#fail(error.message)).listen(socket);

    const mcp = JSON.stringify({
      mcpServers: { farhand: { command: node, args: ['-e', BRIDGE, socket] } },
    });
    const args = [...ONLY_A_MODEL, '--mcp-config', mcp, `--system-prompt=${briefing.system}`];
    this.#child = startChild(file, args, { cwd, env: { ...env, ENABLE_TOOL_SEARCH: 'false' }, limitMs: TURN_LIMIT_MS });
    const { stdin, stdout, stderr } = this.#child.process;
    // Claude Code attaches the file that an `@path` names, and a terminal's text must not choose files. Such text is in JSON.
    stdin.end(briefing.prompt.replaceAll('@', '\\u0040'));
    createInterface(stdout).on('line', (line) => this.#read(line, onText));
    stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = maskSecrets(this.#stderr + text).slice(-QUOTED_CHARACTERS);
    });
    this.#child.exited.then(
      (code) => this.#fail(this.#stderr || `it exited with code ${code}`),
      (error: Error) => this.#fail(error.message),
    );
  }

  async step(output: string | undefined): ReturnType<ChatModel['step']> {
    if (output !== undefined) this.#calls.shift()?.answer(output);
    while (!this.#end && this.#calls.length === 0) await once(this.#changes, 'change');
    const waited = AbortSignal.timeout(REPLY_END_WAIT_MS);
    waited.addEventListener('abort', () => this.#changes.emit('change'));
    while (!this.#end && this.#reply && !waited.aborted) await once(this.#changes, 'change');
    const [text, call, usage] = [this.#text, this.#end ? undefined : this.#calls[0], [...this.#usage.values()]];
    this.#text = '';
    this.#usage.clear();
    return { text, call: call && { name: call.name, input: call.input }, usage, ...this.#end };
  }

  stop(): void {
    this.#child.kill();
    this.#tools.close();
  }

  #toolServer({ tools }: ModelBriefing): McpServer {
    const server = new McpServer({ name: 'farhand', version: '1' });
    for (const { name, description, inputSchema } of tools) {
      server.registerTool(name, { description, inputSchema: fromJsonSchema(inputSchema) }, async (input) => {
        const text = await new Promise<string>((answer) => {
          this.#calls.push({ name, input, answer });
          this.#changes.emit('change');
        });
        return { content: [{ type: 'text', text }] };
      });
    }
    return server;
  }

  #read(line: string, onText: (text: string) => void): void {
    const entry = parseEntry(line);
    const text = asString(asObject(asObject(entry?.event).delta).text);
    this.#text += text;
    if (text) onText(text);
    this.#count(asObject(entry?.event));
    if (entry?.type !== 'result') return;
    if (entry.is_error) this.#fail(asString(entry.result) || asString(entry.subtype));
    else this.#settle({});
  }

  /** A reply's start has its input, and its end has its output. */
  #count(event: Json): void {
    if (event.type === 'message_start') this.#reply = asObject(event.message);
    else if (event.type !== 'message_delta' || !this.#reply) return;
    const latest = Object.entries(asObject(event.usage)).filter(([, value]) => value !== null);
    const figures = { ...asObject(this.#reply.usage), ...Object.fromEntries(latest) };
    const usage = usageOf({ ...this.#reply, usage: figures }, asId(this.#reply.id));
    if (usage) this.#usage.set(usage.replyId, usage);
    if (event.type === 'message_delta') this.#reply = undefined;
    this.#changes.emit('change');
  }

  #fail(cause: string): void {
    const reason = maskSecrets(cause).replace(/\s+/g, ' ').trim().slice(0, QUOTED_CHARACTERS);
    const remedy = 'Run `claude` on that machine to check that it is signed in and working.';
    this.#settle({ failure: `Your Claude Code, which is this chat's model, failed: ${reason}. ${remedy}` });
  }

  #settle(end: { failure?: string }): void {
    this.#end ??= end;
    this.#tools.close();
    this.#changes.emit('change');
  }
}
