// Codex records a prompt's or a script's pictures only in what the model saw, apart from the items that a timeline shows.
import { MAX_EVENT_PICTURES } from '@farhand/protocol';
import type { ParsedEvent } from '../../transcripts/format.ts';
import { asId, type Json } from '../../transcripts/json.ts';
import { type NamePictures, parsePictureRef } from '../../transcripts/pictures.ts';

export interface PictureState {
  /** Those of the user message that the model saw last. Its prompt is recorded next. */
  promptPictures: string[];
  /** Those that results have shown since the last script's output, which may repeat them. */
  shownPictures: string[];
}

export function notePromptPictures(payload: Json, state: Partial<PictureState>, name: NamePictures): void {
  if (payload.type === 'message')
    state.promptPictures = payload.role === 'user' ? name(payload.content).pictures : undefined;
}

/** Gives a prompt the pictures that came before it, and notes those of a result. */
export function placePictures(parsed: ParsedEvent[], state: Partial<PictureState>): ParsedEvent[] {
  for (const { event } of parsed) {
    if (event.type === 'user.message' && state.promptPictures) {
      event.data.pictures = state.promptPictures;
      state.promptPictures = undefined;
    }
    if (event.type === 'tool.result' && event.data.pictures)
      state.shownPictures = [...(state.shownPictures ?? []), ...event.data.pictures].slice(-MAX_EVENT_PICTURES);
  }
  return parsed;
}

/** Nothing says which of a script's calls a picture came from, so they are an event of their own. */
export function readScriptPictures(payload: Json, state: Partial<PictureState>, name: NamePictures): ParsedEvent[] {
  const shown = new Set(state.shownPictures?.map((ref) => parsePictureRef(ref)?.hash));
  state.shownPictures = undefined;
  const pictures = name(payload.output).pictures?.filter((ref) => !shown.has(parsePictureRef(ref)?.hash));
  return pictures?.length
    ? [{ event: { type: 'tool.pictures', data: { callId: asId(payload.call_id), pictures } } }]
    : [];
}
