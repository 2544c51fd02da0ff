import type { Ontologies } from '../ontology/ontology.js';

/** The store as `prepare` sees it. */
export interface StoreReader {
  /** The stored definitions. */
  ontologies(): Promise<Ontologies>;
}

export type Store = StoreReader;
