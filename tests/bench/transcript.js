// Times the reader and `farhand transcript --json` on a generated Claude Code transcript, beside a bare parse of the same file.
import { spawnSync } from 'node:child_process';
import { createWriteStream, mkdtempSync, rmSync, statSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'tsdown';

const MB = 1e6;
const FILE_BYTES = 600 * MB;
const LONG_LINE_BYTES = 20 * MB;
const LEAST_MB_PER_SECOND = 50;
const MOST_MEMORY_MB = 200;
const RUNS = Number(process.argv[2] ?? 3);

const FARHAND = fileURLToPath(new URL('../../bin/farhand.js', import.meta.url));
const READER = fileURLToPath(new URL('../../apps/runner/src/local/whole-transcript.ts', import.meta.url));
const READ_ONLY = `import(process.argv[1]).then(async ({ openTranscript }) => {
  for await (const events of (await openTranscript(process.argv[2])).batches);
})`;
const REPORT_ON_EXIT = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;
const BARE_PARSE = `require('readline').createInterface({ input: require('fs').createReadStream(process.argv[1]) })
  .on('line', (line) => line.endsWith('}') && JSON.parse(line))`;

/** A reply with a call, then its result, which Claude Code records twice. Outputs run from 0.1 to 10 kB. */
function round(index, output) {
  const entry = (part, type, message, rest) => {
    const uuid = `${String(index).padStart(8, '0')}-0000-4000-8000-00000000000${part}`;
    const common = { parentUuid: uuid, isSidechain: false, cwd: '/home/dev/app', sessionId: uuid, version: '2.1.358' };
    const timestamp = new Date(1.7e12 + index * 1000).toISOString();
    return `${JSON.stringify({ ...common, type, message: { role: type, ...message }, uuid, timestamp, ...rest })}\n`;
  };
  const usage = { input_tokens: 3, output_tokens: 80, cache_read_input_tokens: 20_000 };
  const reply = (part, block) =>
    entry(part, 'assistant', { id: `msg_${index}`, model: 'bench', content: [block], usage });
  const result = { type: 'tool_result', tool_use_id: `toolu_${index}`, content: output };
  return [
    reply(0, { type: 'text', text: 'The parser drops the last field, so I will read it before changing anything.' }),
    reply(1, { type: 'tool_use', id: `toolu_${index}`, name: 'Bash', input: { command: `cat src/part-${index}.ts` } }),
    entry(2, 'user', { content: [result] }, output.length < MB && { toolUseResult: { stdout: output } }),
  ].join('');
}

function* transcript() {
  const code = '  12→  const total = items.filter((item) => item.kind === "open").length;\n';
  let long = code.repeat(LONG_LINE_BYTES / Buffer.byteLength(JSON.stringify(code).slice(1, -1)));
  for (let index = 0, bytes = 0; bytes < FILE_BYTES; index += 1) {
    let output = code.repeat(2 ** (index % 8));
    if (long && bytes > FILE_BYTES / 2) [output, long] = [long, ''];
    const text = round(index, output);
    bytes += Buffer.byteLength(text);
    yield text;
  }
  yield '{"type":"assistant","message":{"content":"still being writ';
}

function measure(args) {
  const started = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_ON_EXIT, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`The run failed: ${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  const seconds = (performance.now() - started) / 1000;
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, memoryMb: (maxRSS * 1024) / MB };
}

function summarise(runs, megabytes) {
  const median = (field) => runs.map((run) => run[field]).sort((a, b) => a - b)[Math.floor(runs.length / 2)];
  return {
    'MB/s': Math.round(megabytes / median('seconds')),
    'MB per CPU second': Math.round(megabytes / median('cpuSeconds')),
    'peak MB': Math.round(Math.max(...runs.map((run) => run.memoryMb))),
  };
}

const folder = mkdtempSync(join(tmpdir(), 'farhand-bench-'));
try {
  const file = join(folder, 'transcript.jsonl');
  await pipeline(transcript(), createWriteStream(file));
  const megabytes = statSync(file).size / MB;
  await build({
    config: false,
    entry: READER,
    outDir: folder,
    clean: false,
    dts: false,
    logLevel: 'error',
    deps: { alwaysBundle: () => true, onlyBundle: false },
  });
  const programs = [
    ['--eval', READ_ONLY, join(folder, 'whole-transcript.mjs'), file],
    [FARHAND, 'transcript', file, '--json'],
    ['--eval', BARE_PARSE, file],
  ];
  const runs = Array.from({ length: RUNS }, () => programs.map(measure));
  const [reader, command, bare] = programs.map((_, index) =>
    summarise(
      runs.map((run) => run[index]),
      megabytes,
    ),
  );

  const load = loadavg()[0].toFixed(1);
  console.log(
    `${Math.round(megabytes)} MB, Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${load}`,
  );
  const row = (figures) => ({ ...figures, 'speed / bare': Number((figures['MB/s'] / bare['MB/s']).toFixed(2)) });
  console.table({ reader: row(reader), 'farhand transcript --json': row(command), 'readline + JSON.parse': row(bare) });
  if (reader['MB/s'] < LEAST_MB_PER_SECOND || Math.max(reader['peak MB'], command['peak MB']) >= MOST_MEMORY_MB) {
    console.error(
      `Missed the target: a reader of at least ${LEAST_MB_PER_SECOND} MB/s, and under ${MOST_MEMORY_MB} MB.`,
    );
    process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
