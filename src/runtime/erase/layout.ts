// An erasure prepares all its changes in the home's `erasing`, and beside it holds a lock for as long as it lives.
import path from 'node:path';

export const erasingFolderOf = (home: string): string => path.join(home, 'erasing');

export const erasingLockOf = (home: string): string => `${erasingFolderOf(home)}.lock`;
