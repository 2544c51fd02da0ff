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

export const logOdds = (chance: number): number => Math.log(chance / (1 - chance));
export const chanceOf = (logOfOdds: number): number => 1 / (1 + Math.exp(-logOfOdds));

/** Scores are rounded before they are held against the threshold, so that what is shown is what decided. */
export const rounded = (score: number): number => Math.round(score * 1000) / 1000;

/** The scores between which a pair is a close call. */
export const UNLIKELY = 0.1;
const LIKELY = 0.9;

export const leastOfInterest = ({ threshold }: Rules): number => Math.min(UNLIKELY, threshold / 2);

export const isCloseCall = (score: number, rules: Rules): boolean =>
  score >= leastOfInterest(rules) && score < Math.max(LIKELY, (1 + rules.threshold) / 2);
