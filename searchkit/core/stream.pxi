# Part of walker.pyx: leads a walker through a page as lxml's libxml2 parses it. Building a tree
# would take as long again, and lxml's own events make Python objects of all that a page has.

from posix.dlfcn cimport RTLD_LAZY, dlopen, dlsym

from libc.string cimport memset
from lxml.includes.xmlerror cimport xmlError
from lxml.includes.xmlparser cimport (
    charactersSAXFunc,
    commentSAXFunc,
    endElementSAXFunc,
    startElementSAXFunc,
    xmlSAXHandler,
)

from searchkit.core.buffers cimport Buffer, put_bytes

from os import fsencode

ctypedef const unsigned char* Text
ctypedef void (*OnError)(void*, const xmlError*) noexcept
ctypedef void* (*NewParser)(xmlSAXHandler*, void*) noexcept
ctypedef void (*SetOnError)(void*, OnError, void*) noexcept
ctypedef void* (*Parse)(void*, const char*, int, const char*, const char*, int) noexcept
ctypedef void (*FreeParser)(void*) noexcept

cdef enum:
    OPTIONS = 1 | 1 << 11 | 1 << 19  # recover, no network, huge

# lxml's wheels have libxml2 inside them, so there is no library to link with.
cdef void* library = dlopen(fsencode(etree.__file__), RTLD_LAZY)
cdef NewParser new_parser = <NewParser>dlsym(library, "htmlNewSAXParserCtxt")
cdef SetOnError set_on_error = <SetOnError>dlsym(library, "xmlCtxtSetErrorHandler")
cdef Parse parse = <Parse>dlsym(library, "htmlCtxtReadMemory")
cdef FreeParser free_parser = <FreeParser>dlsym(library, "htmlFreeParserCtxt")
CAN_STREAM = new_parser != NULL and set_on_error != NULL and parse != NULL and free_parser != NULL


@cython.final
cdef class Stream:
    cdef Walker walker
    cdef Buffer text  # which may come in pieces
    cdef list problems
    cdef object failure  # C cannot pass an exception on

    cdef inline int end_text(self) except -1:
        if self.text.size:
            self.walker.data((<char*>self.text.data)[:self.text.size].decode("utf-8", "replace"))
            self.text.size = 0
        return 0


cdef dict attributes_in(Text element, Text* pairs):
    cdef dict found = NO_ATTRIBUTES
    while pairs and pairs[0]:
        if is_wanted(element, pairs[0]):
            found = {} if found is NO_ATTRIBUTES else found
            found[name_of(pairs[0])] = pairs[1].decode("utf-8", "replace") if pairs[1] else ""
        pairs += 2
    return found


cdef void on_start(void* stream, Text name, Text* pairs) noexcept:
    try:
        (<Stream>stream).end_text()
        (<Stream>stream).walker.start(name_of(name), attributes_in(name, pairs))
    except BaseException as error:
        (<Stream>stream).failure = error


cdef void on_end(void* stream, Text name) noexcept:
    try:
        (<Stream>stream).end_text()
        (<Stream>stream).walker.end(name_of(name))
    except BaseException as error:
        (<Stream>stream).failure = error


cdef void on_text(void* stream, Text text, int size) noexcept:
    try:
        put_bytes((<Stream>stream).text, text, size)
    except BaseException as error:
        (<Stream>stream).failure = error


cdef void on_comment(void* stream, Text text) noexcept:
    try:
        (<Stream>stream).end_text()
    except BaseException as error:
        (<Stream>stream).failure = error


cdef void on_error(void* stream, const xmlError* problem) noexcept:
    try:
        message = problem.message.decode("utf-8", "replace") if problem.message else ""
        (<Stream>stream).problems.append(message)
    except BaseException as error:
        (<Stream>stream).failure = error


def walk_markup(bytes markup not None, Walker walker not None):
    cdef Stream stream = Stream.__new__(Stream)
    cdef xmlSAXHandler handler
    cdef int size = <object>len(markup)  # which raises if it does not fit
    stream.walker, stream.text, stream.problems = walker, Buffer(), []
    memset(&handler, 0, sizeof(handler))
    # lxml declares these as free of the GIL. Here it is held throughout.
    handler.startElement = <startElementSAXFunc><void*>on_start
    handler.endElement = <endElementSAXFunc><void*>on_end
    handler.characters = handler.cdataBlock = <charactersSAXFunc><void*>on_text
    handler.comment = <commentSAXFunc><void*>on_comment
    cdef void* parser = new_parser(&handler, <void*>stream) if CAN_STREAM else NULL
    if not parser:
        raise MemoryError()
    set_on_error(parser, on_error, <void*>stream)
    parse(parser, markup, size, NULL, "utf-8", OPTIONS)
    free_parser(parser)
    if stream.failure is not None:
        raise stream.failure
    stream.end_text()
    walker.close()
    return stream.problems
