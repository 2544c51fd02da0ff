/** Something in the home that holds the subject, or may, and that an erasure leaves. It quotes nothing of the subject. */
export interface Left {
  readonly what: string;
  /** How the user can remove it. */
  readonly remedy: string;
}
