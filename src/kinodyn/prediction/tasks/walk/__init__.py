"""Walking with a backpack: Example 1 of Bataineh et al."""
