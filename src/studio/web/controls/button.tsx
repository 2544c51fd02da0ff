import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { classes } from '../app/wording.js';

interface Props extends ComponentProps<'button'> {
  icon?: LucideIcon;
  variant?: 'primary' | 'danger' | 'quiet';
}

export const Button = ({ icon: Icon, variant, children, ...rest }: Props): ReactNode => (
  <button type="button" className={classes('button', variant)} {...rest}>
    {Icon && <Icon />}
    {children}
  </button>
);

export const IconButton = ({ icon: Icon, label, ...rest }: Props & { icon: LucideIcon; label: string }): ReactNode => (
  <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
    <Icon />
  </button>
);
