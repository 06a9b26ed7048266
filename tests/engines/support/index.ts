export { describeWithBinary } from './binaries.ts';
export { type ModelServer, startModelServer } from './model-server.ts';
export { claudeScratch, codexScratch, geminiScratch, type Scratch } from './scratch.ts';
export { heldReply, type ModelRequest, REPLY_USAGE, type Reply, type Script } from './script.ts';
export { type CliTerminal, openCli } from './terminal.ts';
