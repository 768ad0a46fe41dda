"""The methods that propose wrenches: ours, and those of Pham et al. `table` lists them."""
