/* Linear regression by gradient descent, in single precision. The caller owns all memory. */
#ifndef LINREG_H
#define LINREG_H

#include <stdbool.h>

/* m rows of n values, row after row. X holds any column of ones. */
typedef struct { const float *X, *y; int m, n; } Data;

typedef enum { CONVERGED, OUT_OF_STEPS, DIVERGED } Ending;

void model(const float *theta, Data data, float *predictions);
float cost(const float *theta, Data data);
void derivative(const float *theta, Data data, float *grad);
void gradient_step(float *theta, const float *grad, float alpha, int n);
bool should_stop(float cost_before, float cost_after, float threshold);

/* Descends from zero. `costs` needs room for max_iterations + 1 values, and gets *steps + 1. */
Ending fit(Data data, float alpha, float threshold, int max_iterations,
           float *theta, float *costs, int *steps);

#endif
