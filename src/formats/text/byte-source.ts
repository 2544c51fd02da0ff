import { bufferOf } from '../../data/scalar-text.js';

/** Content that can be read any number of times, such as an input file. */
export interface ByteSource {
  /** The name for messages and origins. */
  readonly label: string;
  open(): AsyncIterable<Uint8Array>;
}

/** Lets a reader look ahead by as many bytes as it likes, however the blocks arrive. */
export class ByteWindow {
  private readonly blocks: AsyncIterator<Uint8Array>;
  private held: Buffer = Buffer.alloc(0);
  private hasEnded = false;
  /** How many bytes have been dropped. */
  position = 0;

  constructor(blocks: AsyncIterable<Uint8Array>) {
    this.blocks = blocks[Symbol.asyncIterator]();
  }

  /** The next `size` bytes. There are fewer only at the end. */
  async peek(size: number): Promise<Buffer> {
    const parts = this.held.length > 0 ? [this.held] : [];
    let { length } = this.held;
    while (length < size && !this.hasEnded) {
      const next = await this.blocks.next();
      if (next.done) this.hasEnded = true;
      else length += parts[parts.push(bufferOf(next.value)) - 1].length;
    }
    if (length > this.held.length) this.held = parts.length === 1 ? parts[0] : Buffer.concat(parts);
    return this.held.subarray(0, size);
  }

  /** Whatever is at hand, and at least `size` bytes unless the end comes first. */
  async peekAtLeast(size: number): Promise<Buffer> {
    await this.peek(size);
    return this.held;
  }

  /** Moves past bytes that have been peeked at. */
  drop(size: number): void {
    this.held = this.held.subarray(size);
    this.position += size;
  }

  async close(): Promise<void> {
    await this.blocks.return?.();
  }
}
