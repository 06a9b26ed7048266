import type { EngineSupports } from '@farhand/protocol';

export const SUPPORTS_ALL: EngineSupports = {
  terminal: true,
  timeline: true,
  activity: true,
  resume: true,
  fork: true,
  follow: true,
  pickUp: true,
  interrupt: true,
  chat: true,
  changeModel: true,
  changeMode: true,
};
