import numpy as np

table = np.loadtxt("flats.csv", delimiter=",", skiprows=1)
x, y = table[:, 0], table[:, 2]
x = (x - x.mean()) / x.std()

slope = intercept = 0.0
for epoch in range(300):
    errors = slope * x + intercept - y
    cost = np.mean(errors**2) / 2
    slope -= 0.1 * np.mean(errors * x)
    intercept -= 0.1 * np.mean(errors)
print(slope, intercept, cost)
