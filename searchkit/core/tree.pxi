# Part of walker.pyx: leads a walker through lxml's tree, without a Python object for each node.

from lxml.includes cimport tree
from lxml.includes.etreepublic cimport _Element

from sys import intern

from lxml import etree


cdef extern from *:
    const int BUILT_FOR_LXML  # its major version, which setup.py defines


if etree.LXML_VERSION[0] != BUILT_FOR_LXML:
    raise ImportError(
        f"searchkit was compiled for lxml {BUILT_FOR_LXML}, and this is lxml {etree.__version__}; "
        "install searchkit again"
    )

cdef enum:
    NAME_SLOTS = 256

cdef list raw_names = [b""] * NAME_SLOTS, known_names = [""] * NAME_SLOTS


cdef str name_of(const unsigned char* name):
    """Return the name of a tag or an attribute. The few that pages use are made only once."""
    cdef unsigned int slot = 0, at = 0
    while name[at]:
        slot, at = (slot * 31 + name[at]) % NAME_SLOTS, at + 1
    if not is_named(name, <bytes>raw_names[slot]):
        raw_names[slot], known_names[slot] = <bytes>name, intern(name.decode("utf-8", "replace"))
    return known_names[slot]


cdef inline bint is_named(const unsigned char* name, const unsigned char* other) noexcept:
    """Names are so short that a call of strcmp would cost more."""
    while name[0] and name[0] == other[0]:
        name, other = name + 1, other + 1
    return name[0] == other[0]


cdef inline bint is_wanted(const unsigned char* tag, const unsigned char* attribute) noexcept:
    """The commonest two attributes tell a walker nothing but a date."""
    is_common = is_named(attribute, b"class") or is_named(attribute, b"title")
    return not is_common or is_named(tag, b"abbr")


cdef str text_of(tree.xmlNode* node):
    return node.content.decode("utf-8", "replace") if node and node.content else ""


cdef dict attributes_of(tree.xmlNode* element):
    cdef tree.xmlAttr* attribute = element.properties
    cdef dict found = NO_ATTRIBUTES
    while attribute:
        if is_wanted(element.name, attribute.name):
            found = {} if found is NO_ATTRIBUTES else found
            found[name_of(attribute.name)] = text_of(attribute.children)
        attribute = attribute.next
    return found


def walk_tree(_Element root not None, Walker walker not None):
    cdef tree.xmlNode* node = root._c_node
    cdef Py_ssize_t depth = 0
    while node:
        if node.type == tree.XML_ELEMENT_NODE:
            walker.start(name_of(node.name), attributes_of(node))
            if node.children:
                node, depth = node.children, depth + 1
                continue
            walker.end(name_of(node.name))
        elif node.type in (tree.XML_TEXT_NODE, tree.XML_CDATA_SECTION_NODE):
            walker.data(text_of(node))
        while depth and not node.next:
            node, depth = node.parent, depth - 1
            walker.end(name_of(node.name))
        node = node.next  # what follows `</html>` stands beside the root
    walker.close()
