import { removeProjects } from './project.js';

export const mochaHooks = { afterAll: removeProjects };
