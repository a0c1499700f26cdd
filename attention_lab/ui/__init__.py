"""The server's side of the page. A request goes one way, and so do the imports: web → tabs → serving → scene."""
