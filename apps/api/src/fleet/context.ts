import type { Platform } from '../platform/context.ts';
import type { Admissions } from './links/admissions.ts';
import type { Links } from './links/links.ts';

export interface Fleet extends Platform {
  links: Links;
  admissions: Admissions;
}
