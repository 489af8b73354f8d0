"""Tables, text, figures and the HTML page."""
