// The same figures as `subgroups`, with other estimands, sampling weights, missing outcomes and three arms.
import { WEIGHTED_SUBGROUP_DESIGNS } from '../../simulation/subgroups.ts';
import { createSubgroupSuite } from './subgroups.ts';

export const suite = createSubgroupSuite(WEIGHTED_SUBGROUP_DESIGNS);
