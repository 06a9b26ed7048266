import { AttachedPictureQuery, ChangedPictureQuery, RecordedPictureQuery } from '../pictures.ts';
import type { RouteTable } from './spec.ts';

export const PICTURE_ROUTES = {
  'GET /v1/sessions/{id}/pictures/recorded': {
    id: 'getRecordedPicture',
    summary: "The bytes of a picture that the agent saw, from its engine's transcript on the machine",
    query: RecordedPictureQuery,
  },
  'GET /v1/sessions/{id}/pictures/attached': {
    id: 'getAttachedPicture',
    summary: 'The bytes of a picture that was attached to this session',
    query: AttachedPictureQuery,
  },
  'GET /v1/sessions/{id}/pictures/changed': {
    id: 'getChangedPicture',
    summary: 'The bytes of a picture that the diff lists, before or after its change',
    query: ChangedPictureQuery,
  },
} as const satisfies RouteTable;
