"""The reasons for refusing a file that several formats share."""

from pincite.errors import UnreadableFile, UnsupportedFormat


def locked() -> UnreadableFile:
    return UnreadableFile("The file needs a password. Add a copy without one.")


def damaged(detail: str = "it cannot be opened") -> UnreadableFile:
    return UnreadableFile(f"The file is damaged: {detail}.")


def unsupported() -> UnsupportedFormat:
    return UnsupportedFormat(
        "The file's format is not supported. Pincite reads PDF, DOCX, DOC, ODT, RTF, PPTX, PPT, "
        "ODP, XLSX, XLS, ODS, CSV, TSV, HTML, XML, JSON, EPUB, EML, MSG, Markdown, text, PNG, "
        "JPEG and TIFF."
    )
