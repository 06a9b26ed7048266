import type { PathParameter, RouteName, RoutePart, Routes } from '@farhand/protocol';
import type { z } from 'zod';

/** A part may be left out if all its fields may. */
type Part<Name extends RouteName, Key extends 'query' | 'body'> =
  Routes[Name] extends Record<Key, infer Schema>
    ? Record<never, never> extends z.input<Schema>
      ? Partial<Record<Key, z.input<Schema>>>
      : Record<Key, z.input<Schema>>
    : Partial<Record<Key, never>>;

export interface CallOptions {
  /** In place of the client's own headers. */
  headers?: Record<string, string>;
  /** In place of the client's own deadline. */
  signal?: AbortSignal;
}

/** What makes a route's address: each parameter of its path by name, and its `query`. */
export type Address<Name extends RouteName> = Record<PathParameter<Name>, string> & Part<Name, 'query'>;

export type Input<Name extends RouteName> = Address<Name> &
  Part<Name, 'body'> &
  (Routes[Name] extends { upload: true } ? { file: ArrayBuffer } : unknown) &
  CallOptions;

/** An argument that may be left out if all its fields may. */
export type Argument<Value> = Record<never, never> extends Value ? [input?: Value] : [input: Value];

/** A newer server may send enum values that this type does not list. */
export type Answer<Name extends RouteName> = RoutePart<Name, 'result', unknown>;

/** The routes that answer with pages. */
export type ListRoute = {
  [Name in RouteName]: Answer<Name> extends { items: unknown[]; next: string | null } ? Name : never;
}[RouteName];

export type Item<Name extends ListRoute> = Answer<Name> extends { items: (infer Each)[] } ? Each : never;
