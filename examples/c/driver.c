/* cc -O2 driver.c linreg.c -lcjson -o driver && linreg-spec check --exec ./driver */
#define _POSIX_C_SOURCE 200809L
#include <cjson/cJSON.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linreg.h"

#define ARG(name) cJSON_GetObjectItemCaseSensitive(args, name)
#define IS(name) (strcmp(call, name) == 0)

/* JSON has no NaN or infinity, so they travel as strings. */
static float number(const cJSON *item) { return cJSON_IsString(item) ? atof(item->valuestring) : cJSON_GetNumberValue(item); }

static void print_list(const float *values, int count) {
    putchar('[');
    for (int i = 0; i < count; i++) {
        if (i) putchar(',');
        if (isfinite(values[i])) printf("%.9g", values[i]);
        else printf("\"%s\"", isnan(values[i]) ? "NaN" : values[i] > 0 ? "Infinity" : "-Infinity");
    }
    putchar(']');
}

/* Copies a list, or a list of rows, to *next and moves that on. Returns where the copy starts. */
static float *take(const cJSON *list, float **next) {
    float *start = *next;
    const cJSON *item;
    cJSON_ArrayForEach(item, list) {
        if (cJSON_IsArray(item)) take(item, next);
        else *(*next)++ = number(item);
    }
    return start;
}

static void answer(const char *call, const cJSON *args, float *out) {
    float *X = take(ARG("X"), &out), *y = take(ARG("y"), &out), *theta = take(ARG("theta"), &out);
    float *grad = take(ARG("grad"), &out), *value = take(ARG("value"), &out);
    float alpha = number(ARG("alpha")), threshold = number(ARG("threshold"));
    Data data = {X, y, cJSON_GetArraySize(ARG("X")), cJSON_GetArraySize(ARG("X") ? ARG("X")->child : ARG("theta"))};
    if (IS("fit")) {
        int steps, most = ARG("max_iterations")->valueint;
        float *costs = malloc((most + 1) * sizeof *costs);
        Ending ending = fit(data, alpha, threshold, most, out, costs, &steps);
        if (ending == DIVERGED) printf("\"error\":\"descent diverged\"");
        else {
            printf("\"result\":{\"theta\":"), print_list(out, data.n);
            printf(",\"costs\":"), print_list(costs, steps + 1);
            printf(",\"converged\":%s}", ending == CONVERGED ? "true" : "false");
        }
        free(costs);
        return;
    }
    printf("\"result\":");
    if (IS("hello")) printf("{\"protocol\":1,\"precision\":\"float32\",\"roles\":"
                          "[\"model\",\"cost\",\"derivative\",\"gradient_step\",\"should_stop\",\"fit\"]}");
    if (IS("echo")) print_list(value, out - value);
    if (IS("model")) model(theta, data, out), print_list(out, data.m);
    if (IS("cost")) *out = cost(theta, data), print_list(out, 1);
    if (IS("derivative")) derivative(theta, data, out), print_list(out, data.n);
    if (IS("gradient_step")) gradient_step(theta, grad, alpha, data.n), print_list(theta, data.n);
    if (IS("should_stop")) printf(should_stop(number(ARG("cost_before")), number(ARG("cost_after")), threshold) ? "true" : "false");
}

int main(void) {
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, stdin) > 0; fflush(stdout)) {
        cJSON *request = cJSON_Parse(line);
        /* A number takes two characters or more, so this holds the arguments and a result. */
        float *room = malloc(size * sizeof *room);
        printf("{\"id\":%d,", cJSON_GetObjectItem(request, "id")->valueint);
        answer(cJSON_GetObjectItem(request, "call")->valuestring, cJSON_GetObjectItem(request, "args"), room);
        puts("}");
        free(room);
        cJSON_Delete(request);
    }
    free(line);
}
