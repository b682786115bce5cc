"""The git merge driver's logic: a three-way merge of memory files by entry."""
