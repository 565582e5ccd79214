import numpy as np

x, y = np.loadtxt("salaries.txt", unpack=True)
slope, alpha = 0, 0.01
for _ in range(1000):
    slope -= alpha * np.mean((slope * x - y) * x)
print(slope)
