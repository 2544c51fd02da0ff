/** The first page of each link comes with its object, and the page asks for the others. */
export const LINKS_A_PAGE = 50;

/** How many links of an array a table shows by their titles. */
export const LINKS_A_CELL = 6;
