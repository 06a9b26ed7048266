// Preloaded, this gives `localhost` two loopback addresses. The first is a relay to FARHAND_TEST_SLOW_TO whose
// handshake takes a second, and nothing listens on the second. Linux drops a SYN while a listener's queue is full, and
// sends it again a second later.
const dns = require('node:dns');
const { connect } = require('node:net');
const { Worker } = require('node:worker_threads');

const [from, to] = [process.env.FARHAND_TEST_SLOW_FROM, process.env.FARHAND_TEST_SLOW_TO].map(Number);
const RELAY = `
  const { connect, createServer } = require('node:net');
  const { parentPort } = require('node:worker_threads');
  const relay = (near) => require('node:stream').pipeline(near, connect(${to}, '127.0.0.1'), near, () => {});
  createServer(relay).listen({ port: ${from}, host: '127.0.0.1', backlog: 1 }, () => parentPort.postMessage('up'));
  parentPort.on('message', (gate) => {
    parentPort.postMessage('stopped');
    Atomics.wait(gate, 0, 0);
  });`;
const { once } = require('node:events');
let worker;
let queue = Promise.resolve();

async function fillQueue() {
  if (!worker) {
    worker = new Worker(RELAY, { eval: true, execArgv: [], env: {} });
    await once(worker, 'message');
  }
  const gate = new Int32Array(new SharedArrayBuffer(4));
  worker.postMessage(gate);
  await once(worker, 'message');
  const fillers = [1, 2].map(() => connect(from, '127.0.0.1'));
  await Promise.all(fillers.map((filler) => once(filler, 'connect')));
  return () => {
    for (const filler of fillers) filler.destroy();
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
}

const { lookup } = dns;
dns.lookup = (name, options, done) => {
  if (name !== 'localhost') return lookup(name, options, done);
  queue = queue.then(async () => {
    const open = await fillQueue();
    done(null, [
      { address: '127.0.0.1', family: 4 },
      { address: '::1', family: 6 },
    ]);
    await new Promise((resolve) => setTimeout(resolve, 100)).then(open);
  });
};
