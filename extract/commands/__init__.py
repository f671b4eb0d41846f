"""One module or package for each thing that a person does with stored rows or a schema."""
