import { describeGuarantees } from './guarantees/suite.ts';

describeGuarantees('gemini-acp');
