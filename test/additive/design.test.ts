import { inverse, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import { learnNumericFeature } from '../../src/engine/data/encoding/numeric-feature.ts';
import { AxisFactory } from '../../src/engine/learners/additive/axis.ts';
import { buildDesign, evaluate } from '../../src/engine/learners/additive/design.ts';
import { sumGrams } from '../../src/engine/learners/additive/quadratic-form.ts';
import { toCandidate } from '../../src/engine/learners/additive/smooth-part.ts';
import { diagonalise } from '../../src/engine/learners/additive/spectrum.ts';
import { combine, multiply, createVector } from '../../src/engine/numeric/vectors.ts';
import { Random } from '../../src/engine/numeric/random.ts';

const random = new Random(1);
const normals = (length: number) => createVector(length, () => random.normal());

function covariates(...columns: Float64Array[]) {
  const features = columns.map((column, j) => learnNumericFeature(`x${j}`, column));
  return {
    x: { rowCount: columns[0].length, features, columns },
    axes: new AxisFactory(features, columns),
  };
}

describe('axes', () => {
  test('leave out a wild value, but follow a long tail', () => {
    const [wild, skewed] = [normals(500).with(0, 1e9), normals(500).map(Math.exp)];
    const { axes } = covariates(wild, skewed);
    // The last knot is a surrogate of the largest value, which is not disclosed.
    [wild.slice(1), skewed].forEach((values, column) => {
      const ratio = axes.axis(column, 20, true).knots.at(-1) / Math.max(...values);
      expect(ratio).toBeGreaterThan(0.8);
      expect(ratio).toBeLessThan(1.2);
    });
  });

  test('put a knot on each value of a count', () => {
    const { axes } = covariates(createVector(300, (row) => row % 4));
    expect(axes.axis(0, 20, true).knots).toEqual([0, 1, 2, 3]);
  });
});

describe('the design', () => {
  const { x, axes } = covariates(normals(60), normals(60).with(3, NaN));
  const pair = [axes.axis(0, 4, false), axes.axis(1, 3, false)];
  const terms = [[], [axes.axis(0, 5, true)], [axes.axis(1, 5, true)], pair];
  const design = buildDesign(terms, x);

  test('reproduces a product exactly from its values at the knots', () => {
    const coefficients = new Float64Array(design.width);
    coefficients.set(
      pair[0].knots.flatMap((a) => pair[1].knots.map((b) => a * b)),
      design.terms[3].start,
    );
    evaluate(design, coefficients).forEach((value, row) => {
      const second = row === 3 ? pair[1].fill! : x.columns[1][row];
      expect(value).toBeCloseTo(x.columns[0][row] * second, 5);
    });
  });

  test('has the sums of its dense matrix, also when they are extended', () => {
    const weights = normals(60).map(Math.abs);
    const grouping = { group: Uint8Array.from(weights, (_, row) => row % 2), loadings: [[1], [1]] };
    const known = sumGrams(buildDesign(terms.slice(0, 2), x), grouping, weights);
    const dense = new Matrix(
      Array.from({ length: design.width }, (_, i) =>
        evaluate(design, new Float64Array(design.width).with(i, 1)),
      ),
    );
    sumGrams(design, grouping, weights, known).forEach((gram, g) => {
      const ofGroup = Matrix.diag([...weights].map((weight, row) => (row % 2 === g ? weight : 0)));
      expect(dense.mmul(ofGroup).mmul(dense.transpose()).sub(new Matrix(gram)).norm()).toBeLessThan(
        1e-9,
      );
    });
  });
});

test('the diagonalised prior gives the posterior mean of the textbook formula', () => {
  const shapes = Array.from({ length: 9 }, () => normals(5));
  const data = new Matrix(Array.from({ length: 20 }, () => normals(5)));
  const precision = data.transpose().mmul(data);
  const score = normals(5);
  const rows = precision.to2DArray().map((row) => Float64Array.from(row));
  const { directions, variances } = toCandidate(diagonalise(shapes, rows), 0, Float64Array.of(0.3));
  const mean = combine(
    directions,
    multiply(directions, score).map((z, r) => z * variances[0][r]),
  );

  const prior = new Matrix(shapes)
    .transpose()
    .mmul(new Matrix(shapes))
    .mul(0.3 ** 2);
  const expected = inverse(inverse(prior).add(precision)).mmul(Matrix.columnVector([...score]));
  mean.forEach((value, i) => expect(value).toBeCloseTo(expected.get(i, 0), 9));
});
