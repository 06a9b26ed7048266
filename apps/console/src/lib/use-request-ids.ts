import { useState } from 'react';
import { newId } from './new-id.ts';

/** The same request keeps its id, so that trying again after a lost answer acts once. */
export function useRequestIds(): (request: unknown) => string {
  const [ids] = useState(() => new Map<string, string>());
  return (request) => {
    const key = JSON.stringify(request);
    const id = ids.get(key) ?? newId();
    ids.set(key, id);
    return id;
  };
}
