"""An executable specification of linear regression by gradient descent."""
