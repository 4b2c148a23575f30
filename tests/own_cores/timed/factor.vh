`define FACTOR 33
