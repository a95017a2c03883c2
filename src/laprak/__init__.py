"""One command turns a data set into an Indonesian lab report on bagging."""
