import { describeGuarantees } from './guarantees/suite.ts';

describeGuarantees('codex');
