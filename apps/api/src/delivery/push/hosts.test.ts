import { expect, it } from 'vitest';
import { readServerConfig } from '../../platform/config.ts';
import { isPushService } from './hosts.ts';

const config = readServerConfig({ FARHAND_PUSH_HOSTS: ' Push.Example.com , http://push.example.org:8080/,' });

it.each([
  ['https://fcm.googleapis.com/fcm/send/a', true],
  ['https://updates.push.services.mozilla.com/wpush/v2/a', true],
  ['https://web.push.apple.com/a', true],
  ['https://wns2-par02p.notify.windows.com/w/?token=a', true],
  ['https://push.example.com/a', true],
  ['http://push.example.org:8080/a', true],
  ['http://push.example.com/a', false],
  ['http://push.example.org:8081/a', false],
  ['http://fcm.googleapis.com/a', false],
  ['https://fcm.googleapis.com:8443/a', false],
  ['https://fcm.googleapis.com.example.net/a', false],
  ['https://fcm.googleapis.com@example.net/a', false],
  ['https://example.net/.push.apple.com', false],
])('%s is a push service: %s', (endpoint, expected) => {
  expect(isPushService(config, endpoint)).toBe(expected);
});

it('names the variable when a host is malformed', () => {
  expect(() => readServerConfig({ FARHAND_PUSH_HOSTS: 'two words' })).toThrow(/FARHAND_PUSH_HOSTS.*commas/);
});
