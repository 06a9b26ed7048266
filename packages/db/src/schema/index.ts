export * from './asks.ts';
export * from './chats.ts';
export * from './identity.ts';
export * from './notifications.ts';
export * from './runners.ts';
export * from './runs.ts';
export * from './sessions.ts';
export * from './timelines.ts';
