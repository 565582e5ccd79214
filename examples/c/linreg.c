#include "linreg.h"

#include <math.h>

static float predict(const float *theta, Data data, int i) {
    float total = 0;
    for (int j = 0; j < data.n; j++) total += data.X[i * data.n + j] * theta[j];
    return total;
}

void model(const float *theta, Data data, float *predictions) {
    for (int i = 0; i < data.m; i++) predictions[i] = predict(theta, data, i);
}

float cost(const float *theta, Data data) {
    float total = 0;
    for (int i = 0; i < data.m; i++) {
        float residual = predict(theta, data, i) - data.y[i];
        total += residual * residual;
    }
    return total / (2 * data.m);
}

void derivative(const float *theta, Data data, float *grad) {
    for (int j = 0; j < data.n; j++) grad[j] = 0;
    for (int i = 0; i < data.m; i++) {
        float residual = predict(theta, data, i) - data.y[i];
        for (int j = 0; j < data.n; j++) grad[j] += residual * data.X[i * data.n + j];
    }
    for (int j = 0; j < data.n; j++) grad[j] /= data.m;
}

void gradient_step(float *theta, const float *grad, float alpha, int n) {
    for (int j = 0; j < n; j++) theta[j] -= alpha * grad[j];
}

bool should_stop(float cost_before, float cost_after, float threshold) {
    float fall = cost_before - cost_after;
    return fall >= 0 && fall < threshold;
}

Ending fit(Data data, float alpha, float threshold, int max_iterations,
           float *theta, float *costs, int *steps) {
    float grad[data.n];
    for (int j = 0; j < data.n; j++) theta[j] = 0;
    costs[0] = cost(theta, data);
    for (*steps = 0; *steps < max_iterations;) {
        derivative(theta, data, grad);
        gradient_step(theta, grad, alpha, data.n);
        int k = ++*steps;
        costs[k] = cost(theta, data);
        if (!isfinite(costs[k])) return DIVERGED;
        if (should_stop(costs[k - 1], costs[k], threshold)) return CONVERGED;
    }
    return OUT_OF_STEPS;
}
