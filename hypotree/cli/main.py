def main() -> None:
    from hypotree.server.app import build_server, serve_stdio
    from hypotree.tools.catalog import choose_tools
    from hypotree.workspace.identity import identify
    from hypotree.workspace.workspace import Workspace

    serve_stdio(build_server(Workspace(identify()), choose_tools("full", read_only=False)))
