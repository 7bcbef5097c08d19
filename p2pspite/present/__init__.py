"""What is shown and offered. The console and the page only draw it, and read input."""
