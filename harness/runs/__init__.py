"""A run: plan it, schedule it, keep its folder, and compare, merge or restore it afterwards."""
