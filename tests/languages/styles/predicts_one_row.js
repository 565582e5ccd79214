function predict(row, theta) { let sum = 0; for (let j = 0; j < row.length; j++) sum += row[j] * theta[j]; return sum; }
