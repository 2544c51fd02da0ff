/** A value, and what it shares with others of its kind, such as its currency. Plain data. */
export interface Sample {
  readonly kind: string;
  readonly text: string;
}

/**
 * Sees that all the values of one call are of one kind. A thread or a worker compares those of a batch, and sends a
 * sample along with the result. The coordinator compares these in order, so it does not matter who did the work.
 */
export class Uniformity {
  private ofBatch: Sample | undefined;
  private ofRun: Sample | undefined;

  constructor(private readonly clash: (first: Sample, other: Sample) => Error) {}

  meet(sample: Sample): void {
    this.compare((this.ofBatch ??= sample), sample);
  }

  endBatch(): Sample | undefined {
    const sample = this.ofBatch;
    this.ofBatch = undefined;
    return sample;
  }

  meetBatch(sample: Sample | undefined): void {
    if (sample) this.compare((this.ofRun ??= sample), sample);
  }

  private compare(first: Sample, other: Sample): void {
    if (first.kind !== other.kind) throw this.clash(first, other);
  }
}
