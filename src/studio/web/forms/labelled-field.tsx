import type { ReactNode } from 'react';
import { Prose } from '../controls/prose.js';
import type { FieldProps } from './use-field.js';
import { ValueField } from './value-field.js';

interface Props {
  label: string;
  help?: string;
  isRequired?: boolean;
  children: ReactNode;
}

export const Labelled = ({ label, help, isRequired, children }: Props): ReactNode => (
  <div className="field">
    <div className="label">
      {label} {isRequired && <span className="faint">required</span>}
    </div>
    {help && (
      <p className="help">
        <Prose text={help} />
      </p>
    )}
    {children}
  </div>
);

export const LabelledField = ({ isRequired, ...field }: FieldProps & { isRequired?: boolean }): ReactNode => (
  <Labelled label={field.label} help={field.schema.description} isRequired={isRequired}>
    <ValueField {...field} />
  </Labelled>
);
