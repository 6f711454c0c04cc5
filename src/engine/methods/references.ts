export interface Reference {
  /** As cited in the text. */
  short: string;
  full: string;
}

export const REFERENCES = {
  doublyRobust: {
    short: 'Robins et al. 1994',
    full: 'Robins JM, Rotnitzky A, Zhao LP (1994). Estimation of regression coefficients when some regressors are not always observed. Journal of the American Statistical Association 89(427), 846–866.',
  },
  crossFitting: {
    short: 'Chernozhukov et al. 2018',
    full: 'Chernozhukov V, Chetverikov D, Demirer M, Duflo E, Hansen C, Newey W, Robins J (2018). Double/debiased machine learning for treatment and structural parameters. The Econometrics Journal 21(1), C1–C68.',
  },
  projection: {
    short: 'Semenova and Chernozhukov 2021',
    full: 'Semenova V, Chernozhukov V (2021). Debiased machine learning of conditional average treatment effects and other causal functions. The Econometrics Journal 24(2), 264–289.',
  },
  holm: {
    short: 'Holm 1979',
    full: 'Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6(2), 65–70.',
  },
  compliers: {
    short: 'Angrist et al. 1996',
    full: 'Angrist JD, Imbens GW, Rubin DB (1996). Identification of causal effects using instrumental variables. Journal of the American Statistical Association 91(434), 444–455.',
  },
  andersonRubin: {
    short: 'Anderson and Rubin 1949',
    full: 'Anderson TW, Rubin H (1949). Estimation of the parameters of a single equation in a complete system of stochastic equations. The Annals of Mathematical Statistics 20(1), 46–63.',
  },
  weakInstruments: {
    short: 'Staiger and Stock 1997',
    full: 'Staiger D, Stock JH (1997). Instrumental variables regression with weak instruments. Econometrica 65(3), 557–586.',
  },
  instrumentScores: {
    short: 'Syrgkanis et al. 2019',
    full: 'Syrgkanis V, Lei V, Oprescu M, Hei M, Battocchi K, Lewis G (2019). Machine learning estimation of heterogeneous treatment effects with instruments. Advances in Neural Information Processing Systems 32.',
  },
  propensityFunction: {
    short: 'Imai and van Dyk 2004',
    full: 'Imai K, van Dyk DA (2004). Causal inference with general treatment regimes: generalizing the propensity score. Journal of the American Statistical Association 99(467), 854–866.',
  },
  censoringTransformation: {
    short: 'Rubin and van der Laan 2007',
    full: 'Rubin D, van der Laan MJ (2007). A doubly robust censoring unbiased transformation. The International Journal of Biostatistics 3(1), 4.',
  },
  proportionalHazards: {
    short: 'Grambsch and Therneau 1994',
    full: 'Grambsch PM, Therneau TM (1994). Proportional hazards tests and diagnostics based on weighted residuals. Biometrika 81(3), 515–526.',
  },
  trimming: {
    short: 'Crump et al. 2009',
    full: 'Crump RK, Hotz VJ, Imbens GW, Mitnik OA (2009). Dealing with limited overlap in estimation of average treatment effects. Biometrika 96(1), 187–199.',
  },
  attritionBounds: {
    short: 'Lee 2009',
    full: 'Lee DS (2009). Training, wages, and sample selection: estimating sharp bounds on treatment effects. The Review of Economic Studies 76(3), 1071–1102.',
  },
  missingDataWeights: {
    short: 'Seaman and White 2013',
    full: 'Seaman SR, White IR (2013). Review of inverse probability weighting for dealing with missing data. Statistical Methods in Medical Research 22(3), 278–295.',
  },
  overlapWeights: {
    short: 'Li et al. 2018',
    full: 'Li F, Morgan KL, Zaslavsky AM (2018). Balancing covariates via propensity score weighting. Journal of the American Statistical Association 113(521), 390–400.',
  },
  tree: {
    short: 'Ter-Minassian et al. 2025',
    full: 'Ter-Minassian L, Szlak L, Karavani E, Holmes C, Shimoni Y (2025). Hierarchical bias-driven stratification for interpretable causal effect estimation. International Conference on Artificial Intelligence and Statistics.',
  },
  icnn: {
    short: 'Caron et al. 2022',
    full: 'Caron A, Baio G, Manolopoulou I (2022). Interpretable deep causal learning for moderation effects. arXiv:2206.10261.',
  },
  additiveModel: {
    short: 'Hastie and Tibshirani 2000',
    full: 'Hastie T, Tibshirani R (2000). Bayesian backfitting. Statistical Science 15(3), 196–223.',
  },
  laplace: {
    short: 'Bouchiat et al. 2024',
    full: 'Bouchiat K, Immer A, Yèche H, Rätsch G, Fortuin V (2024). Improving neural additive models with Bayesian principles. International Conference on Machine Learning.',
  },
  dropout: {
    short: 'Gal and Ghahramani 2016',
    full: 'Gal Y, Ghahramani Z (2016). Dropout as a Bayesian approximation: representing model uncertainty in deep learning. International Conference on Machine Learning, 1050–1059.',
  },
  bcf: {
    short: 'Hahn et al. 2020',
    full: 'Hahn PR, Murray JS, Carvalho CM (2020). Bayesian regression tree models for causal inference: regularization, confounding, and heterogeneous effects. Bayesian Analysis 15(3), 965–1056.',
  },
  forest: {
    short: 'Athey et al. 2019',
    full: 'Athey S, Tibshirani J, Wager S (2019). Generalized random forests. The Annals of Statistics 47(2), 1148–1178.',
  },
  metaLearners: {
    short: 'Künzel et al. 2019',
    full: 'Künzel SR, Sekhon JS, Bickel PJ, Yu B (2019). Metalearners for estimating heterogeneous treatment effects using machine learning. Proceedings of the National Academy of Sciences 116(10), 4156–4165.',
  },
  rLearner: {
    short: 'Nie and Wager 2021',
    full: 'Nie X, Wager S (2021). Quasi-oracle estimation of heterogeneous treatment effects. Biometrika 108(2), 299–319.',
  },
  gaussianProcess: {
    short: 'Rasmussen and Williams 2006',
    full: 'Rasmussen CE, Williams CKI (2006). Gaussian Processes for Machine Learning. MIT Press.',
  },
  rate: {
    short: 'Yadlowsky et al. 2025',
    full: 'Yadlowsky S, Fleming S, Shah N, Brunskill E, Wager S (2025). Evaluating treatment prioritization rules via rank-weighted average treatment effects. Journal of the American Statistical Association 120(549), 38–51.',
  },
  sensitivity: {
    short: 'Cinelli and Hazlett 2020',
    full: 'Cinelli C, Hazlett C (2020). Making sense of sensitivity: extending omitted variable bias. Journal of the Royal Statistical Society, Series B 82(1), 39–67.',
  },
  eValue: {
    short: 'VanderWeele and Ding 2017',
    full: 'VanderWeele TJ, Ding P (2017). Sensitivity analysis in observational research: introducing the E-value. Annals of Internal Medicine 167(4), 268–274.',
  },
  policy: {
    short: 'Athey and Wager 2021',
    full: 'Athey S, Wager S (2021). Policy learning with observational data. Econometrica 89(1), 133–161.',
  },
} satisfies Record<string, Reference>;

/** Adds a work to the references, and returns its citation in brackets. */
export type Cite = (reference: Reference) => string;

/** A sentence of the methods paragraph; a falsy one is left out. */
export type Sentence = string | false | undefined;
