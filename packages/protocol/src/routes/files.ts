import {
  FileQuery,
  FileText,
  FindQuery,
  FolderPage,
  FolderQuery,
  FoundFiles,
  LocatedFiles,
  LocateFiles,
} from '../files.ts';
import type { RouteTable } from './spec.ts';

export const FILE_ROUTES = {
  'GET /v1/sessions/{id}/files': {
    id: 'listFiles',
    summary: "What one of the workspace's folders holds: its folders first, then by name",
    query: FolderQuery,
    result: FolderPage,
  },
  'GET /v1/sessions/{id}/files/find': {
    id: 'findFiles',
    summary: "The workspace's files whose names match best",
    query: FindQuery,
    result: FoundFiles,
  },
  'POST /v1/sessions/{id}/files/locate': {
    id: 'locateFiles',
    summary: 'What each of these paths means, as the agent would write it',
    body: LocateFiles,
    result: LocatedFiles,
  },
  'GET /v1/sessions/{id}/file': {
    id: 'downloadFile',
    summary: "A file's exact bytes. The connection breaks if they cannot all be sent",
    query: FileQuery,
    stream: true,
  },
  'GET /v1/sessions/{id}/file/text': {
    id: 'readFileText',
    summary: "The start of a file's text, with secrets masked",
    query: FileQuery,
    result: FileText,
  },
} as const satisfies RouteTable;
