"""What a recipe's addresses may lead to. A recipe may be a stranger's, and it is fetched outside the sandbox."""
