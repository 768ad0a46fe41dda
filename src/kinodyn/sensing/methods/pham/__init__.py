"""The methods of Pham et al. (2016) as published: minimum L2, WBN-D and WBN-F."""
