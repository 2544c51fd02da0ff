// Each delivery has a folder in the home's `outbox`, and beside it a file that is locked while it is sent or changed.
import path from 'node:path';

export const outboxOf = (home: string): string => path.join(home, 'outbox');

export const deliveryLockOf = (folder: string): string => `${folder}.lock`;

export const manifestOf = (folder: string): string => path.join(folder, 'delivery.json');

export const progressOf = (folder: string): string => path.join(folder, 'progress.jsonl');

/** Requests lie in files of a few megabytes, so that those which were accepted can be deleted as the delivery goes. */
export const segmentOf = (folder: string, number: number): string => path.join(folder, `requests-${number}.jsonl`);
