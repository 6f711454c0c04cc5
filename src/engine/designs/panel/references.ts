import type { Reference } from '../../methods/references.ts';

export const PANEL_REFERENCES = {
  groupTime: {
    short: 'Callaway and Sant’Anna 2021',
    full: 'Callaway B, Sant’Anna PHC (2021). Difference-in-differences with multiple time periods. Journal of Econometrics 225(2), 200–230.',
  },
  doublyRobust: {
    short: 'Sant’Anna and Zhao 2020',
    full: 'Sant’Anna PHC, Zhao J (2020). Doubly robust difference-in-differences estimators. Journal of Econometrics 219(1), 101–122.',
  },
  placeboUnits: {
    short: 'Conley and Taber 2011',
    full: 'Conley TG, Taber CR (2011). Inference with “difference in differences” with a small number of policy changes. The Review of Economics and Statistics 93(1), 113–125.',
  },
  syntheticControl: {
    short: 'Arkhangelsky et al. 2021',
    full: 'Arkhangelsky D, Athey S, Hirshberg DA, Imbens GW, Wager S (2021). Synthetic difference-in-differences. American Economic Review 111(12), 4088–4118.',
  },
  pretestPower: {
    short: 'Roth 2022',
    full: 'Roth J (2022). Pretest with caution: event-study estimates after testing for parallel trends. American Economic Review: Insights 4(3), 305–322.',
  },
  trendSensitivity: {
    short: 'Rambachan and Roth 2023',
    full: 'Rambachan A, Roth J (2023). A more credible approach to parallel trends. The Review of Economic Studies 90(5), 2555–2591.',
  },
} satisfies Record<string, Reference>;
