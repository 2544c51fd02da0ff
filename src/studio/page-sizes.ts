/** The first page of each link comes with its object, and the page asks for the others. */
export const LINKS_A_PAGE = 50;
