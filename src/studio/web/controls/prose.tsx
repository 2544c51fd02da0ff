import type { ReactNode } from 'react';

/** The product's own descriptions and hints, in which backticks mark code. */
export const Prose = ({ text }: { text: string }): ReactNode =>
  text.split('`').map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
