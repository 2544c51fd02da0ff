/** What was made of two rows, which are numbered through both lists. */
export interface Verdict {
  readonly left: number;
  readonly right: number;
  readonly score: number;
  readonly isMatched: boolean;
}

/** A person's word on two rows. */
export interface Decision {
  readonly left: number;
  readonly right: number;
  readonly isSame: boolean;
}

export interface Rules {
  /** The least score of a pair. */
  readonly threshold: number;
  readonly decisions: readonly Decision[];
}

/** Scores are rounded before they are held against the threshold, so that what is shown is what decided. */
export const rounded = (score: number): number => Math.round(score * 1000) / 1000;

const [UNLIKELY, LIKELY] = [0.1, 0.9];

export const leastOfInterest = ({ threshold }: Rules): number => Math.min(UNLIKELY, threshold / 2);

export const isCloseCall = (score: number, rules: Rules): boolean =>
  score >= leastOfInterest(rules) && score < Math.max(LIKELY, (1 + rules.threshold) / 2);
