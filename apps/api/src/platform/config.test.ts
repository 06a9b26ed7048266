import { expect, test } from 'vitest';
import { sweepIntervalMs } from '../app/sweep.ts';
import { readServerConfig } from './config.ts';

test('sessions are reaped after six idle hours, by a sweep each minute', () => {
  const config = readServerConfig({});
  expect(config.idleSeconds).toBe(21_600);
  expect(sweepIntervalMs(config)).toBe(60_000);
});

test('a short limit is swept each half limit', () => {
  expect(sweepIntervalMs(readServerConfig({ FARHAND_IDLE_SECONDS: '10' }))).toBe(5000);
});

test('values work as people type them', () => {
  const env = {
    FARHAND_PORT: ' 8080\r',
    FARHAND_HOST: '',
    FARHAND_PUBLIC_URL: 'HTTPS://Dev.Example.com/tools/agents/',
  };
  expect(readServerConfig(env)).toMatchObject({
    host: '127.0.0.1',
    port: 8080,
    publicUrl: 'https://dev.example.com/tools/agents',
  });
});

test.each([
  ['FARHAND_PORT', '70000'],
  ['FARHAND_IDLE_SECONDS', '6h'],
  ['FARHAND_PUBLIC_URL', 'dev.example.com'],
])('a bad %s is named, with what it should be', (name, value) => {
  expect(() => readServerConfig({ [name]: value })).toThrow(`${name} is "${value}". Set it to a`);
});
