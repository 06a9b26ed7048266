import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { png } from '../support/png.ts';
import { story } from '../support/story.ts';
import { STARTUP } from './support/default-engines.ts';
import { claudeScratch, codexScratch, describeWithBinary, geminiScratch } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const SERVER = fileURLToPath(new URL('support/screenshot-mcp.cjs', import.meta.url));
const CAMERA = { command: 'sh', args: ['-c', `exec node ${SERVER} ../screenshot.png`] };
const paste = (text: string) => `\x1b[200~${text}\x1b[201~`;

const ENGINES = {
  claude: {
    scratch(model) {
      const settings = { permissions: { allow: ['Read', 'mcp__camera__screenshot'] } };
      const scratch = claudeScratch({ ...model, settings });
      const file = join(scratch.configDir, '.claude.json');
      writeFileSync(
        file,
        JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), mcpServers: { camera: CAMERA } }),
      );
      return scratch;
    },
    mode: 'acceptEdits',
    look: (file_path) => [
      { name: 'Read', input: { file_path } },
      { name: 'mcp__camera__screenshot', input: {} },
    ],
  },
  codex: {
    scratch: (model) =>
      codexScratch({
        ...model,
        defaultModel: true,
        config: `mcp_servers.camera = { command = "sh", args = ${JSON.stringify(CAMERA.args)} }`,
      }),
    mode: 'danger-full-access',
    look: (path) => [
      {
        name: 'exec',
        input: `image(await tools.view_image(${JSON.stringify({ path })}));
          image((await tools.mcp__camera__screenshot({})).content[1]);`,
      },
    ],
  },
  gemini: {
    scratch: (model) => geminiScratch({ ...model, settings: { mcpServers: { camera: CAMERA } } }),
    mode: 'yolo',
    look: (file_path) => [
      { name: 'read_file', input: { file_path } },
      { name: 'mcp_camera_screenshot', input: {} },
    ],
  },
};

for (const [engine, { scratch, mode, look }] of Object.entries(ENGINES)) {
  describeWithBinary(engine, `The pictures that ${engine} saw`, () => {
    const rig = steeringRig({ scratch, repos: [{ name: 'app', engine, mode }] });
    const [read, screenshot, pasted] = [png(40, 30), png(41, 30), png(42, 30)];
    // Gemini CLI marks a pasted picture in its prompt, and then does not read it. So none must be shown.
    const seenPasted = engine === 'gemini' ? [] : [pasted];
    const all = [read, screenshot, ...seenPasted].map((bytes) => bytes.toString('base64')).sort();
    let first: string;

    /** Every picture that the session's events name, as its route gives it. */
    async function pictures(id: string, type = /./) {
      const { api } = rig.stack;
      const refs = (await api.events(id)).flatMap((event) => (type.test(event.type) && event.data.pictures) || []);
      const fetchOne = async (ref) => {
        const response = await api.fetch(`/v1/sessions/${id}/pictures/recorded?ref=${ref}`);
        return Buffer.from(await response.arrayBuffer()).toString(response.ok ? 'base64' : 'utf8');
      };
      return (await Promise.all(refs.map(fetchOne))).sort();
    }

    story(
      'come from its transcript, whatever became of the files',
      (step) => {
        step(
          'gives one that it read and one that a tool returned, each once, after both files have changed',
          async () => {
            // Gemini CLI reads only in its workspace.
            const path = join(rig.scratch.cwd, engine === 'gemini' ? '' : '..', 'read.png');
            writeFileSync(path, read);
            writeFileSync(join(rig.scratch.cwd, '../screenshot.png'), screenshot);
            execFileSync('git', ['init', '--quiet', rig.scratch.cwd]);
            await rig.start();
            await rig.ready();
            first = rig.session.id;
            rig.replies({ toolCalls: look(path) });
            await rig.converse('looked');
            writeFileSync(path, png(40, 30));
            rmSync(join(rig.scratch.cwd, '../screenshot.png'));
            expect(await pictures(first)).toEqual([read, screenshot].map((bytes) => bytes.toString('base64')).sort());
          },
        );

        step('gives one that was pasted into its terminal, with that prompt', async () => {
          const path = join(rig.scratch.cwd, 'pasted.png');
          writeFileSync(path, pasted);
          await rig.ready();
          await rig.session.press(paste(path), () => expect.poll(rig.session.screen).toMatch(/\[Image \S+\]/));
          await rig.session.press(paste(' Say pasted'), () => expect.poll(rig.session.screen).toContain('Say pasted'));
          await rig.session.press('\r', () => expect.poll(rig.session.said, STARTUP).toContain('pasted'));
          rmSync(path);
          expect(await pictures(first, /^user/)).toEqual(seenPasted.map((bytes) => bytes.toString('base64')));
          const stored = JSON.stringify(await rig.stack.api.events(first));
          for (const base64 of all) expect(stored).not.toContain(base64.slice(100, 140));
        });

        if (engine === 'codex') {
          step("gives a fork its parent's", async () => {
            const { id } = await rig.stack.api.call('POST /v1/sessions/{id}/fork', { id: first });
            await expect.poll(() => pictures(id), STARTUP).toEqual(all);
          });
        }

        if (engine === 'claude') {
          step("gives a turn's changed picture as that turn left it", async () => {
            const [path, made] = [join(rig.scratch.cwd, 'logo.png'), png(9, 9)];
            writeFileSync(join(rig.scratch.cwd, 'made.png'), made);
            rig.replies({ toolCalls: [{ name: 'Bash', input: { command: 'cp made.png logo.png' } }] });
            await rig.converse('copied');
            await expect.poll(async () => (await rig.session.turns()).at(-1).changes).not.toBeNull();
            writeFileSync(path, png(9, 9));
            const turn = (await rig.session.turns()).at(-1).id;
            const changed = (name) =>
              rig.stack.api.fetch(`/v1/sessions/${first}/pictures/changed?turn=${turn}&side=after&path=${name}`);
            expect(Buffer.from(await (await changed('logo.png')).arrayBuffer())).toEqual(made);
            expect((await changed('made.png')).status).toBe(404);
          });

          step('takes a path in a reply from the folder that it went into', async () => {
            const { api } = rig.stack;
            mkdirSync(join(rig.scratch.cwd, 'web'));
            writeFileSync(join(rig.scratch.cwd, 'web/logo.png'), png(8, 8));
            const meant = async (command) => {
              rig.replies({ toolCalls: [{ name: 'Bash', input: { command } }] });
              await rig.converse(`after-${command.length}`);
              const { data } = (await api.events(first)).findLast(({ type }) => type === 'assistant.message');
              const body = { paths: ['logo.png'], from: data.cwd };
              return (await api.call('POST /v1/sessions/{id}/files/locate', { id: first, body })).items[0].path;
            };
            expect([await meant('cd web'), await meant('cd ..')]).toEqual(['web/logo.png', 'logo.png']);
          });

          step('gives them in the session that resumes it, also after it has left that conversation', async () => {
            await rig.resume();
            await rig.session.deliver('/clear');
            await expect.poll(() => rig.session.dataOf('conversation.changed')).toMatchObject([{ cause: 'clear' }]);
            await rig.converse('afresh');
            expect(await pictures(rig.session.id)).toEqual(all);
          });
        }

        step('gives them after its end, from another daemon', async () => {
          await rig.stack.api.stopSessions();
          await rig.stack.stopRunner();
          await rig.stack.startRunner();
          expect(await pictures(first)).toEqual(all);
        });
      },
      STARTUP.timeout,
    );
  });
}
